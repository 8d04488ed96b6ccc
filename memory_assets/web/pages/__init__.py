"""The pages of the app. They only read: their scripts decide through the REST API."""
