import numpy as np


def features_of(task, given=None):
    """[S, A, d]: those given, or else the task's, or else one-hot. As [A, d] they serve every state."""
    features = task.features if given is None else np.asarray(given, float)
    if features is None:
        return np.eye(task.n_states * task.n_actions).reshape(task.n_states, task.n_actions, -1)
    return np.broadcast_to(features, (task.n_states, task.n_actions, features.shape[-1]))
