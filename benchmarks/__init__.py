"""The commands behind every figure in docs/. Each prints Markdown. Run them on an idle machine."""
