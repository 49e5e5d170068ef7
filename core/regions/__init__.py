"""Decision regions: which label each pixel of a plane gets."""
