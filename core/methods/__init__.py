"""How a method is declared, where all are listed, and how a scene gets fitted."""
