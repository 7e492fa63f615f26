"""Find the faulty line of an answer, by trying small edits of a copy until one passes."""
