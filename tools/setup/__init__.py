"""Making a venue and changing it: first a preview that saves nothing, then the change itself."""
