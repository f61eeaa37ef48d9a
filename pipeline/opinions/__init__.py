"""What models think of items, and which keys that puts in doubt. An opinion never changes a key or removes an item."""
