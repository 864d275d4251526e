"""Decision trees and random forests, all grown by one kernel."""
