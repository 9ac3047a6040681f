"""The wiki: claims filed from cited answers, and the files that show them to people."""
