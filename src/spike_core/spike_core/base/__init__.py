"""What every layer uses: errors, limits, settings and compilation."""
