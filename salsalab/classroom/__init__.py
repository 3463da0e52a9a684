"""What the commands for a class are made of. None of it is public: use the commands."""
