"""Which instances are tried: the stored ones, and then a search that climbs towards a miss."""
