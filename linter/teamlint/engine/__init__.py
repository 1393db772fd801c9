"""Running the rules: the config, what is selected and accepted, results, and fixes."""
