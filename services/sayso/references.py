"""What a package needs in order to add a kind of reference. See docs/links.md."""

from sayso.decorator.references.reference import Answer, Reference
from sayso.decorator.targets import Target

__all__ = ["Answer", "Reference", "Target"]
