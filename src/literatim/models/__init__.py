"""The model folder and its config, published models, and ONNX sessions."""
