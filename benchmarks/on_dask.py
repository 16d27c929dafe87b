"""Shows that `check` gives the same result on a local Dask cluster's executor."""

import sys

from distributed import Client

import cchealth

if __name__ == "__main__":
    with Client(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as client:
        result = cchealth.check(sys.argv[1], executor=client.get_executor(pure=False))
    if result != cchealth.check(sys.argv[1]):
        sys.exit("The cluster's result differs from that of one process.")
    print(
        f"{len(result.components)} components and {len(result.findings)} findings, "
        "the same as in one process."
    )
