"""The audit trail: a hash chain of every lease, judge launch, label and publish."""
