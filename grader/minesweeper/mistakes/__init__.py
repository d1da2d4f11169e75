"""Names this game's mistakes from what a function does. Each module has one `explain` for a kind of function."""
