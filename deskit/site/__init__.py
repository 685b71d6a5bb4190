"""A static site that runs a course in the browser, on JupyterLite and Pyodide."""
