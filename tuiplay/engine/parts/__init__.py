"""What rules are made of: values, policies, the n-step window, traces and a model."""
