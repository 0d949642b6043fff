"""The rules of Hua (2017), as written."""
