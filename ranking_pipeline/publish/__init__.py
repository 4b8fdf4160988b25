"""From the record to the warehouse, the certificates and the site."""
