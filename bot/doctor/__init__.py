"""The checks of `threadlore doctor`: of the home, the folder, the settings and the accounts."""
