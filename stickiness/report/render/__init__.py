"""From executed chapters to web pages and a PDF, rendering only the pages that changed."""
