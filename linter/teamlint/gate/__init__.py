"""The push gate: what a push would introduce, checked in the clone that sends it or on the server."""
