"""`tieout verify`: recomputing a finished report from the replies that the services sent."""
