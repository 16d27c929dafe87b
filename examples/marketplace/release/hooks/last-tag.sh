#!/bin/sh
git describe --tags --abbrev=0 2>/dev/null || echo "No release yet."
