"""The compiled core. It computes, and knows nothing of files, sockets, Ray or pandas."""
