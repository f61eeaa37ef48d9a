"""Read a PDF's text layer as styled lines.

Each page is read alone, in a child process (`extraction`), into a `Layer`. Then `layout` joins the layers of a file.
"""
