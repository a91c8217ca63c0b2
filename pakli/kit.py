"""For writing games and strategies as kernels. docs/kernels.md and docs/strategies.md explain every name."""

import simulator.kit
from simulator.kit import *  # noqa: F403
from simulator.kit import lay as lay
from simulator.kit import lift as lift
from simulator.kit import seen_by as seen_by
from strategies.plugins import batch_strategy as batch_strategy
from strategies.plugins import compiled_strategy as compiled_strategy

__all__ = [*simulator.kit.__all__, "batch_strategy", "compiled_strategy"]
