"""The playground. The only importer of Textual."""
