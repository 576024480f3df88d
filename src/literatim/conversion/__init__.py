"""Export to ONNX and int8, and import of checkpoints made elsewhere."""
