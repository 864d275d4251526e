"""The kernel SVM beside LIBSVM, with caches of one size."""

from benchmarks.estimators import predicting
from benchmarks.tables import accuracy, classes, table
from sklearn.svm import SVC

from textgraph.supervised.kernel_svm.classifier import KernelSVM


def cases():
    for name, inputs, settings in [
        ("RBF, iris", table("iris"), {}),
        ("RBF, digits", table("digits"), {}),
        ("RBF, 20,000 × 30, 2 classes", classes(20_000, kinds=2), {}),
        ("RBF, 20,000 × 30, 5 classes", classes(20_000), {}),
        ("polynomial, 10,000 × 30", classes(10_000), {"kernel": "poly"}),
        ("linear, 5,000 × 30", classes(5_000), {"kernel": "linear"}),
    ]:
        ours, theirs = KernelSVM(threads=2, **settings), SVC(cache_size=KernelSVM.cache_size, **settings)
        yield predicting(f"Kernel SVM, {name}", ours, theirs, *inputs, accuracy)
