"""What the rules read text with: tokens, phrases, lists of words, and named rules."""
