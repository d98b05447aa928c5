"""The trainer. Driftpen runs it after a person has approved a retrain."""

import json
import sys
from pathlib import Path

import joblib
import pandas as pd
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler


def fit(features: pd.DataFrame, labels: pd.Series) -> Pipeline:
    encode = make_column_transformer(
        (StandardScaler(), make_column_selector(dtype_include="number")),
        remainder=OneHotEncoder(handle_unknown="ignore"),
    )
    return make_pipeline(encode, LogisticRegression()).fit(features, labels)


def predict(model: Pipeline, rows: pd.DataFrame) -> pd.DataFrame:
    features = rows[model.feature_names_in_]
    return pd.DataFrame({"prediction": model.predict(features), "score": model.predict_proba(features)[:, 1]})


def main() -> None:
    job = json.load(sys.stdin)
    rows = pd.read_csv(job["train"])
    print(f"Training {job['model']} on {len(rows)} rows")
    model = fit(rows[job["columns"]["features"]], rows[job["columns"]["label"]])

    joblib.dump(model, Path(job["artifacts"], "model.joblib"))
    predict(model, pd.read_csv(job["holdout"])).to_csv(job["predictions"], index=False)


if __name__ == "__main__":
    main()
