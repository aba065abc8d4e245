"""`sbf bind HEADER.h`: Python declarations for what a C header declares."""
