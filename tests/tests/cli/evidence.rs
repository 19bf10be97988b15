//! The rules of evidence: no success without proof, and no write over the change of another.
