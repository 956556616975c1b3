"""Clusters' numbers as a cohort's archive shows them: from 1 with no gaps, and telling nothing of their names."""

from brier_report.evidence.manifest import Manifest

_CONTENT = r"^(status|outcome|weight|issued_at|matures_at|band|(probability|baseline|segment)_\d+)$"


def renumbered(records: str, manifest: Manifest) -> str:
    """A query for the same records, in the same order.

    Clusters are counted in the order of their first ids. With no ids they go by a digest of what they hold, because
    the numbers choose a cross-fit's folds, and the order of rows must not.
    """
    digest = "0" if manifest.has_ids else f"md5_number_lower(row(*COLUMNS('{_CONTENT}'))::VARCHAR)"
    return f"""WITH placed AS (SELECT cluster, {digest} AS digest, row_number() OVER () AS place FROM {records}),
        numbers AS (
            SELECT cluster, row_number() OVER (ORDER BY sum(digest), min(place)) AS number
            FROM placed WHERE cluster IS NOT NULL GROUP BY cluster
        )
        SELECT records.* REPLACE (number AS cluster) FROM {records} AS records
        POSITIONAL JOIN (SELECT number FROM placed LEFT JOIN numbers USING (cluster) ORDER BY place)"""
