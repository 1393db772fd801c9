"""What a judge is shown: a folder of redacted files, and a prompt made of them."""
