"""`labels report`: one document of figures, and its forms for the terminal and the browser."""
