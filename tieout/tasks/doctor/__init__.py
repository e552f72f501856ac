"""`tieout doctor`: each check gives findings as data, and each problem comes with its fix."""
