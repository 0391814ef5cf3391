"""From the bytes of a response to text. Only `document` may be imported outside a worker."""
