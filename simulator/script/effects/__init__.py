"""Effects in a script: how they are declared, the bytecode that a cell becomes, its interpreter, and their lowering."""
