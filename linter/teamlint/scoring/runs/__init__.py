"""Run records: what an agent did, pass by pass."""
