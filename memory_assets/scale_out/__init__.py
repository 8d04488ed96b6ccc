"""The slow work of a backfill, on Celery workers."""
