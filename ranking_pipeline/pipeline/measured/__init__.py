"""The steps of a measured page: collecting, ranking, the gate and the commit."""
