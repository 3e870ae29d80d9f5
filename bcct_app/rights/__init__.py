"""What a patient may ask for: a copy of everything about her, and not to be kept for ever."""
