"""Runs the module's tests, and ends with `N passed, M failed`."""

import argparse
import sys
import unittest

import backend_test
import cache_test
import camera_test
import check_test
import library_test
import model_test

parser = argparse.ArgumentParser(prog="python/test")
parser.add_argument("--all", action="store_true", help="all of ONNX's cases, not a sample")
every_case = parser.parse_args().all

modules = [model_test, cache_test, camera_test, check_test, library_test, backend_test]
suite = unittest.TestSuite(map(unittest.defaultTestLoader.loadTestsFromModule, modules))
suite.addTests(backend_test.onnx_cases(every_case))
result = unittest.TextTestRunner().run(suite)
failed = len(result.failures + result.errors + result.unexpectedSuccesses + result.skipped)
print(f"{len(result.expectedFailures)} known failures")
print(f"{result.testsRun - failed - len(result.expectedFailures)} passed, {failed} failed")
sys.exit(failed != 0)
