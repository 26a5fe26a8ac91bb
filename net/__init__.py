"""The protocol and its codecs, the server, the client, the lobby and replay files."""
