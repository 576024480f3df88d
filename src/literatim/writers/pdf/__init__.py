"""Searchable PDFs. They need the extra `pdf`."""
