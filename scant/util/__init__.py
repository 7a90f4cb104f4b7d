"""What any program needs: files, safe output, tables, progress, parallel runs and downloads."""
