"""Gemini, through google-genai: from the Gemini API or from Vertex AI."""
