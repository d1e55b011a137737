# cwltest --test cwl/tests.yml --tool RUNNER [-- --no-container]
# The expected counts follow from how workflows/example/make.py draws the fields.
- id: features
  doc: A tool takes a method's name as text, and writes a table of its objects.
  tool: ../plugins/features/features.cwl
  job: jobs/features.yml
  output:
    files: Any
    folder:
      class: Directory
      basename: features
      listing:
        - class: File
          basename: features_images.csv
          contents: |
            method,image,class,n,distance_unit
            '--$(a) b,field_1,1,9,pixel
            '--$(a) b,field_2,1,9,pixel
            '--$(a) b,field_3,1,9,pixel

- id: threshold
  doc: Thresholds come out as a folder of masks for each algorithm.
  tool: ../plugins/threshold/threshold.cwl
  job: jobs/threshold.yml
  output:
    files: Any
    folder: Any
    masks:
      - {class: Directory, basename: mean, listing: &masks [{class: File, basename: field_3.ome.tif}]}
      - {class: Directory, basename: otsu, listing: *masks}

- id: assess
  doc: Fig. 1 measures the ground truth and both methods, and ends in a report.
  tool: ../workflows/assess.cwl
  job: ../workflows/assess-job.yml
  output:
    errors: []
    results: &assessed
      - {class: File, basename: features.csv}
      - {class: File, basename: features.json}
      - class: File
        basename: features_images.csv
        contents: |
          method,image,class,n,distance_unit
          ground_truth,field_1,1,12,pixel
          ground_truth,field_2,1,12,pixel
          ground_truth,field_3,1,12,pixel
          patchy,field_1,1,9,pixel
          patchy,field_2,1,9,pixel
          patchy,field_3,1,9,pixel
          shrunk,field_1,1,12,pixel
          shrunk,field_2,1,12,pixel
          shrunk,field_3,1,12,pixel
      - {class: File, basename: gather.json}
      - {class: File, basename: objects.csv}
      - {class: File, basename: pixel.csv}
      - {class: File, basename: pixel.json}
      - {class: File, basename: pixel_total.csv}
      - {class: File, basename: region.csv}
      - {class: File, basename: region.json}
      - {class: File, basename: region_counts.csv}
      - {class: File, basename: region_sweep.csv}
      - {class: File, basename: region_total.csv}
      - {class: File, basename: histogram.csv}
      - {class: File, basename: histogram.json}
      - {class: File, basename: histogram_total.csv}
      - {class: File, basename: selection.csv}
      - {class: File, basename: selection.json}
      - {class: File, basename: selection_components.csv}
      - {class: File, basename: selection_dropped.csv}
      - {class: File, basename: selection_loadings.csv}
      - {class: File, basename: bias.csv}
      - {class: File, basename: compare.json}
      - {class: File, basename: image_groups.csv}
      - {class: File, basename: overall.csv}
      - {class: File, basename: pairwise.csv}
      - {class: File, basename: ranking.csv}
      - {class: File, basename: report.html}
      - {class: File, basename: report.json}

- id: assess-sharded
  doc: Shards are joined into the same tables.
  tool: ../workflows/assess-sharded.cwl
  job: ../workflows/assess-sharded-job.yml
  output:
    errors: []
    results: *assessed

- id: no-ground-truth
  doc: Without ground truth, the twelve thresholds are ranked and one is recommended for each image.
  tool: ../workflows/no-ground-truth.cwl
  job: ../workflows/no-ground-truth-job.yml
  output:
    results: Any
    candidateMasks: {class: Directory, listing: [{class: Directory, basename: sauvola, listing: *masks}]}
    consensusMasks: {class: Directory, basename: consensus, listing: *masks}
    recommendedMasks: {class: Directory, basename: recommended, listing: *masks}

- id: unnamed-method
  doc: A job with more folders than names fails.
  tool: ../workflows/assess.cwl
  job: jobs/unnamed-method.yml
  should_fail: true
