"""For writing games and strategies as kernels. docs/kernels.md and docs/strategies.md explain every name."""

import simulator.kit
from simulator.kit import *  # noqa: F403
from strategies.plugins import batch_strategy as batch_strategy
from strategies.plugins import compiled_strategy as compiled_strategy

__all__ = [*simulator.kit.__all__, "batch_strategy", "compiled_strategy"]
