//! What the tests share: the binary and a scripted model server.
