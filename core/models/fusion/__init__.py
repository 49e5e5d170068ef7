"""One label, several views: Cicconet, *On the Product Rule for Classification Problems*."""
