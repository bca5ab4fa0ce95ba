//! The flags that choose and configure a model.
